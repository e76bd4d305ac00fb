"""What runs inside the sandbox: cells, statements, magics and their output."""
