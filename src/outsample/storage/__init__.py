"""Values as files: stable tags, upgrades by format number, and the study folder."""
