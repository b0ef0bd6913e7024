"""Ground-penetrating radar routes over suspected minefields."""
