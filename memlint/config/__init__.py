"""Settings, and what they let the user see: the policy and baselines."""
