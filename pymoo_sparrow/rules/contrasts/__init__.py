"""Rules whose strength differs between groups of rows."""
