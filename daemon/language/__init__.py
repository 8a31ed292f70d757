"""What words mean, for every stage that reads them."""
