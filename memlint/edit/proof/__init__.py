"""The proof that a repair does no harm. It compares files before and after, and knows no rule."""
