"""The pygame front end. It holds no rules: it draws a view, and sends actions."""
