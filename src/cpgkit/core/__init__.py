"""What every layer uses: errors, coordinates, threads, small statistics and the ledger."""
