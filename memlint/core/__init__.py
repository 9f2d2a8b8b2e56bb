"""What every layer shares: findings, text and positions, paths and limits."""
