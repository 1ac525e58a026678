"""Who and what there is: farms, pens, cameras, tokens, webhooks and leases."""
