"""What follows a program through the standard library and web frameworks."""
