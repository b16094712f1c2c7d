"""The default names of kde's files. Those that end in .csv are Notos', and are tab-separated as its are."""

TABLE_FILES = {
    "methylation": "methylation.tsv",
    "modes": "modes.tsv",
    "cutoffs": "outliers_cutoff.csv",
    "statistics": "modes_basic_stats.csv",
    "bootstrap": "modes_bootstrap.csv",
    "summary": "summary.csv",
    "valleys": "valleys.csv",
    "classes": "classes.tsv",
    "mode_counts": "mode_counts.tsv",
    "mixtures": "mixtures.tsv",
}
FIGURE_FILES = {"density": "KDE", "cleaning": "outliers_hist", "overview": "overview"}
