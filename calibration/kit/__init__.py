"""The printable kit. It needs the optional dependencies of the extra `kit`."""
