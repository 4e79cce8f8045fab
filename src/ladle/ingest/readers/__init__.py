"""One reader for each format. `inputs.open_input` picks among them."""
