"""What every layer may use: errors, settings, text, times and step records."""
