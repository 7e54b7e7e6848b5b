"""The stored formats, such as `findings.json`, and what is done with records alone: comparing and redacting them."""
