# Single sites by DSS without smoothing, and by edgeR as its guide advises for bisulfite data (Chen et al. 2017).
# Rscript sites_baseline.R OUT N_CONTROLS FILE...   Writes each site's p-value from both.
suppressMessages({library(DSS); library(edgeR)})
args <- commandArgs(TRUE); files <- args[-(1:2)]; ids <- paste0("s", seq_along(files)); control <- seq_len(as.integer(args[2]))
counts <- lapply(files, function(f) with(read.delim(f, header = FALSE), data.frame(chr = as.character(V1), pos = V2, N = V5 + V6, X = V5)))
data <- makeBSseqData(counts, ids)
dss <- DMLtest(data, ids[control], ids[-control], smoothing = FALSE, ncores = 1)

total <- as.matrix(getCoverage(data)); methylated <- as.matrix(getCoverage(data, type = "M"))
kept <- rowSums(total[, control]) > 0 & rowSums(total[, -control]) > 0
y <- DGEList(cbind(methylated, total - methylated)[kept, rep(seq_along(ids), each = 2) + c(0, length(ids))])
y$samples$lib.size <- rep(colSums(total) / 2, each = 2)
design <- modelMatrixMeth(cbind(1, !seq_along(ids) %in% control))
y <- estimateDisp(y, design, trend.method = "none")
edger <- data.frame(chr = as.character(seqnames(data))[kept], pos = start(data)[kept], edgeR = glmLRT(glmFit(y, design))$table$PValue)
both <- merge(data.frame(chr = as.character(dss$chr), pos = dss$pos, DSS = dss$pval), edger, all = TRUE)
write.table(both, args[1], sep = "\t", quote = FALSE, row.names = FALSE)
