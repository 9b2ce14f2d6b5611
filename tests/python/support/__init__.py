"""What the operator tests share. None of it computes an expected value with Suanzi."""
