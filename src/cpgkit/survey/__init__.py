"""A first look at methylomes: their levels, how alike they are, and their profiles along regions."""
