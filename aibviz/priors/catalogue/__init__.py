"""Every prior, declared once. Lambda is a variance: theta ~ N(0, sigma^2 tau^2 lambda)."""
