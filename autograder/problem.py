class Problem(Exception):
    """Something that a person has to put right. It names the file, the cause and the remedy."""
