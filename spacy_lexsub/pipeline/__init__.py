"""What the component is made of: its settings, presets, suggester and storage."""
