"""What every layer uses: errors, progress events and files. Standard library only."""
