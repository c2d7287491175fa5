"""Whether a rule stands on its own, against chance, blanks, basket size and repeated units."""
