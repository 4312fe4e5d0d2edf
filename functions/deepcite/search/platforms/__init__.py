"""One module for each platform; `registry` lists them."""
