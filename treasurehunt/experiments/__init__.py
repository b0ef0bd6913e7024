"""The trial runner, its statistics, and the library's own studies."""
