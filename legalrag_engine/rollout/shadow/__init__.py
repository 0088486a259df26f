"""The proxy in front of production, which mirrors requests to our server and moves a share over."""
