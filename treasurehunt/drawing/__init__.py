"""Pictures of plans, cells and trees."""
