"""What the tests of `glyphline read` share, beside the fixture `read`."""

WORDS = ["Monday", "Tuesday", "Friday"]


def refused(result, cause):
    return result.code == 1 and not result.out and len(result.errors) == 1 and cause in result.errors[0]
