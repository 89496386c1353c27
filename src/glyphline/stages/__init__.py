"""The stages of reading a page: detect, rectify, orient, recognize, order."""
