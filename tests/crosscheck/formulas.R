# Fits seeded formulas with lrtrain and with lm, glm, sandwich, logistf and fixest, and counts the
# disagreements. usage: Rscript formulas.R LRTRAIN [PROBLEMS]
arguments <- commandArgs(trailingOnly = TRUE)
lrtrain <- arguments[1]
problems <- if (length(arguments) > 1) as.integer(arguments[2]) else 400
suppressMessages(library(splines))
files <- as.list(setNames(tempfile(c("data", "new", "model")), c("data", "new", "model")))

make_data <- function(rows) {
  pick <- function(levels) sample(levels, rows, replace = TRUE)
  data <- data.frame(a = round(rlnorm(rows, 0, 0.5), 3), b = round(rnorm(rows), 3),
                     c = round(runif(rows, 1, 9), 1), g = pick(c("p", "q", "r")), h = pick(c("u", "v")),
                     k = pick(c(2, 5, 10)), firm = pick(1:40))
  z <- 0.5 * log(data$a) - 0.4 * data$b + 0.3 * (data$g == "q") + rnorm(40, sd = 0.3)[data$firm]
  data$y <- round(exp(1 + z / 3 + rnorm(rows, sd = 0.3)), 4)
  data$n <- pick(1:5)
  data$wins <- rbinom(rows, data$n, plogis(z))
  data$won <- rbinom(rows, 1, plogis(z))
  data
}

# Each column is used in one way, so that only the crossing can make terms collinear.
make_right_side <- function() {
  atoms <- sample(c(
    sample(c("a", "log(a)", "sqrt(a)", "I(1/a)", "ns(a, 3)", "ns(log(a), df = 4)", "log2(a + 1)"), 1),
    sample(c("b", "abs(b)", "poly(b, 2, raw = TRUE)", "I(-b^2 + 2 * b)", "exp(b/3)", "ns(b, 1)"), 1),
    sample(c("c", "log10(c)", "poly(c, 3, raw = TRUE)", "log1p(c)", "ns(c, 2)"), 1), "g", "h", "factor(k)"))
  shapes <- c("A + B + C", "A * B + C", "A:B", "A + A:B", "(A + B + C)^2", "(A + B) * C - A:C", "A * B * C",
              "A/B + C", "A:B + B:C", "C + A:B:C + A:B", "(A + B):(C + D) + A + D", "B:A + A + B + D", "1")
  shape <- paste0(sample(shapes, 1), sample(c("", "", "", " - 1", " + 0"), 1))
  for (i in 1:4) shape <- gsub(paste0("\\b", LETTERS[i], "\\b"), atoms[i], shape)
  if (shape %in% c("1 - 1", "1 + 0")) "1" else shape
}

run <- function(...) system2(lrtrain, shQuote(c(..., "-q")), stdout = TRUE)

column <- function(lines, key) {
  values <- sub(paste0('.*"', key, '": "?([^"]*?)"?(, "|}).*'), "\\1", lines, perl = TRUE)
  if (key == "term") values else suppressWarnings(as.numeric(values))
}

metric <- function(lines, key) as.numeric(sub(".*: |,$", "", sub(",$", "", grep(paste0('^ *"', key, '"'), lines, value = TRUE)[1])))

r_name <- function(names) gsub("factor\\((.)\\)", "\\1", gsub(", raw = TRUE", "", sub("(Intercept)", "(bias)", names, fixed = TRUE)))

fit_in_r <- function(formula, data, kind, errors) {
  control <- list(epsilon = 1e-14, maxit = 100)
  fit <- if (kind == "linear") lm(formula, data) else glm(formula, binomial, data, control = list(epsilon = 1e-10))
  if (kind != "linear" && !anyNA(coef(fit))) fit <- glm(formula, binomial, data, control = control, start = coef(fit))
  value <- coef(fit)[!is.na(coef(fit))]
  x <- model.matrix(fit)[, names(value), drop = FALSE]
  if (errors == "firth") {
    exact <- logistf::logistf.control(maxit = 5000, lconv = 1e-9, gconv = 1e-9, xconv = 1e-8)
    value[] <- coef(logistf::logistf(data$won ~ x - 1, pl = FALSE, control = exact))
    h <- plogis(drop(x %*% value))
  }
  variance <- switch(errors, stats = vcov(fit, complete = FALSE), robust = sandwich::vcovHC(fit, type = "HC1"),
                     cluster = sandwich::vcovCL(fit, cluster = data$firm, type = "HC1"),
                     firth = solve(crossprod(x * sqrt(h * (1 - h)))))
  degrees <- if (kind != "linear") Inf else if (errors == "cluster") length(unique(data$firm)) - 1 else fit$df.residual
  list(fit = fit, value = value, variance = variance, degrees = degrees)
}

# The largest gap between the joint tests, in the statistic and in its p.
test_gap <- function(lines, r) {
  tests <- grep('"df":', lines, value = TRUE)
  labels <- r_name(attr(terms(r$fit), "term.labels"))
  groups <- attr(model.matrix(r$fit), "assign")[!is.na(coef(r$fit))]
  if (is.infinite(r$degrees) || r$degrees > 39) stopifnot(length(tests) == sum(table(groups) > 1))
  gaps <- vapply(tests, function(test) {
    own <- groups == match(column(test, "term"), labels)
    f <- drop(r$value[own] %*% solve(r$variance[own, own], r$value[own], tol = 0)) / sum(own)
    max(abs(column(test, "statistic") / (if (is.finite(r$degrees)) f else f * sum(own)) - 1),
        abs(log(max(column(test, "p_value"), 1e-300) / max(pf(f, sum(own), r$degrees, lower.tail = FALSE), 1e-300))) / (1 + f))
  }, 0)
  max(0, gaps)
}

prediction_gap <- function(r, new, kind) {
  got <- read.csv(text = run("predict", files$model, files$new, "--interval", 0.9))
  if (kind == "linear") {
    wanted <- suppressWarnings(predict(r$fit, new, interval = "prediction", level = 0.9))
  } else {
    z <- suppressWarnings(predict(r$fit, new, se.fit = TRUE))
    wanted <- plogis(z$fit + outer(z$se.fit, c(0, -1, 1) * qnorm(0.95)))
  }
  max(abs(as.matrix(got[ncol(got) - 2:0]) - wanted) / (1 + abs(wanted)))
}

summary_gap <- function(lines, r, kind) {
  s <- summary(r$fit)
  wanted <- if (kind == "linear") c(adjusted_r2 = s$adj.r.squared, f_statistic = unname(s$fstatistic[1]))
            else c(deviance = s$deviance, null_deviance = s$null.deviance)
  max(abs(vapply(names(wanted), metric, 0, lines = lines) - wanted) / (1 + abs(wanted)))
}

check_formula <- function(seed) {
  set.seed(seed)
  data <- make_data(sample(c(500, 1500), 1))
  new <- make_data(50)
  kind <- sample(c("linear", "linear", "logistic", "logistic", "counts"), 1)
  errors <- sample(c("stats", "stats", "robust", "cluster", if (kind != "linear") "firth"), 1)
  text <- paste(switch(kind, linear = sample(c("y", "log(y)"), 1), logistic = "won", counts = "cbind(wins, n - wins)"), "~", make_right_side())
  write.csv(data, files$data, row.names = FALSE)
  write.csv(new, files$new, row.names = FALSE)
  if (kind == "counts") { # R is given the rows written out
    trial <- sequence(data$n)
    data <- data[rep(seq_len(nrow(data)), data$n), ]
    data$won <- as.numeric(trial <= data$wins)
  }
  r <- fit_in_r(as.formula(sub("cbind(wins, n - wins)", "won", text, fixed = TRUE)), data, kind, errors)
  lines <- run(files$data, "-f", text, paste0("--", errors), if (errors == "cluster") "firm", "--json", "-o", files$model)
  terms <- grep('"value":', lines, value = TRUE)
  error <- sqrt(diag(r$variance))
  gap <- if (!identical(gsub("(?<! )=", "", column(terms, "term"), perl = TRUE), r_name(names(r$value)))) Inf else
    max(abs(column(terms, "value") - r$value) / error, abs(column(terms, "std_error") / error - 1), test_gap(lines, r),
        if (errors == "stats") c(prediction_gap(r, new, kind), summary_gap(lines, r, kind)))
  if (!isTRUE(gap < 1e-6)) cat("seed", seed, "disagrees by", gap, ":", text, errors, "\n")
  gap
}

# People who mostly stay in one firm, with too many levels for a Hessian.
check_panel <- function(seed) {
  set.seed(seed)
  person <- rep(1:4500, each = 6)
  firm <- ifelse(runif(length(person)) < 0.8, person %% 150, sample(0:149, length(person), TRUE))
  data <- data.frame(person, firm, a = round(rnorm(length(person)) + firm / 100, 3), b = round(runif(length(person)), 3), age = person %% 37)
  z <- data$a - data$b + rnorm(4500)[person] + rnorm(150)[firm + 1] / 2 - 0.5
  is_linear <- seed %% 2 == 0
  data$y <- if (is_linear) round(z + rnorm(length(z)), 3) else rbinom(length(z), 1, plogis(z))
  write.csv(data, files$data, row.names = FALSE)
  errors <- c("stats", "robust", "cluster")[seed %% 3 + 1]
  lines <- run(files$data, "--categorical", "person,firm", paste0("--", errors), if (errors == "cluster") "firm", "--features", "a,b,age,person,firm", "--json")
  terms <- grep('"std_error":', lines, value = TRUE)
  fit <- fixest::feglm(y ~ a + b | person + firm, data, if (is_linear) "gaussian" else "binomial", fixef.tol = 1e-10, glm.tol = 1e-12, notes = FALSE)
  # Its corrections for small samples count differently, so both are left out and lrtrain's put in.
  plain <- fixest::ssc(K.adj = FALSE, G.adj = FALSE)
  n <- nrow(data)
  k <- 2 + 4500 + 149
  variance <- switch(errors, stats = fit$cov.unscaled * (if (is_linear) sum(resid(fit)^2) / (n - k) / fit$dispersion else 1),
                     robust = vcov(fit, "hetero", ssc = plain) * n / (n - k),
                     cluster = vcov(fit, ~firm, ssc = plain) * 150 / 149 * (n - 1) / (n - k))
  error <- sqrt(diag(variance))
  gap <- if (length(terms) != 2) Inf else max(abs(column(terms, "value") - coef(fit)) / error, abs(column(terms, "std_error") / error - 1))
  if (!isTRUE(gap < 1e-5)) cat("panel", seed, "disagrees by", gap, ":", errors, "\n")
  gap
}

# Every level's error, where the largest category is eliminated.
check_levels <- function(seed) {
  set.seed(seed)
  person <- rep(1:1050, 4)
  data <- data.frame(person = sprintf("p%04d", person), firm = sprintf("f%03d", sample(120, 4200, replace = TRUE)),
                     a = round(rnorm(4200, 50), 3), year = sample(30, 4200, replace = TRUE))
  data$y <- round(data$a + rnorm(1050)[person] + rnorm(4200) * (1 + person %% 3), 3)
  write.csv(data, files$data, row.names = FALSE)
  fit <- lm(y ~ a + firm + person, data)
  errors <- list("--stats", "--robust", c("--cluster", "year"))[[seed]]
  variance <- switch(seed, vcov(fit), sandwich::vcovHC(fit, "HC1"), sandwich::vcovCL(fit, data$year, "HC1"))
  terms <- grep('"std_error":', run(files$data, "-f", "y ~ a + firm + person", errors, "--json"), value = TRUE)
  if (length(terms) != nrow(variance)) Inf else max(abs(column(terms, "std_error") / sqrt(diag(variance)) - 1))
}

gaps <- vapply(seq_len(problems), check_formula, 0)
panel_gaps <- vapply(1:6, check_panel, 0)
cat(problems, "formulas: the largest gap is", max(gaps), "\n6 panels: the largest gap is", max(panel_gaps), "\n")
level_gaps <- vapply(1:3, check_levels, 0)
cat("3 panels with every level's error: the largest gap is", max(level_gaps), "\n")
quit(status = !isTRUE(max(gaps, level_gaps) < 1e-6 && max(panel_gaps) < 1e-5))
