"""The stages: propose, filter, validate and rank. Nothing here sees a Doc."""
