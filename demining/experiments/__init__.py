"""The experiments of Cai 2008, chapters 3 and 7."""
