"""The torch definitions of the models. Serving never imports them."""
