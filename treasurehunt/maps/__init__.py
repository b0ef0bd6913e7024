"""GIS files and tables in, routes out, and the projection between them."""
