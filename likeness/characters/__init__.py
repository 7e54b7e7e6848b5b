"""One figure across poses: learns a character from the plaintiff's works, and finds it in others."""
