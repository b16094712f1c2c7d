from cpgkit.cli.process import launch

launch()
