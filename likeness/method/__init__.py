"""The method's specification: each threshold and size that bears on a result, in frozen objects that are passed in."""
