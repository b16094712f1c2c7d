from cpgkit.cli.main import launch

launch()
