"""From a file to clean ink. Beyond the loader, everything here is a function of arrays."""
