# Draws far.csv under four models of y on x, which come as model files: linear without and with the
# far rows, and then logistic likewise. Writes where each crosses 0.5 to the file `report`.

function across(x, panel) { return 60 + 372 * panel + 12 * x }
function down(y) { return 290 - 170 * y }

function text(x, y, attributes, words) {
    printf "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes, words
}

function line(colour, attributes, path) {
    printf "<path fill=\"none\" stroke=\"%s\" %s d=\"%s\"/>\n", colour, attributes, path
}

function draw_axes(panel,    tick) {
    for (tick = 0; tick <= 1; tick += 0.5) {
        line("#e4e4e4", "", "M" across(0, panel) " " down(tick) "H" across(26, panel))
        text(across(0, panel) - 8, down(tick) + 4, "text-anchor=\"end\"", tick)
    }
    for (tick = 0; tick <= 25; tick += 5) {
        line("#555", "", "M" across(tick, panel) " " down(-0.2) "v4")
        text(across(tick, panel), down(-0.2) + 19, middle, tick)
    }
    line("#555", "", "M" across(0, panel) " " down(1.25) "V" down(-0.2) "H" across(26, panel))
    text(across(13, panel), down(-0.2) + 39, middle, "x")
    text(across(0, panel) - 40, down(0.5) + 4, middle, "h")
    text(across(13, panel), 62, middle " font-size=\"14\"", panel ? "logistic" : "least squares")
}

function draw_model(m, panel, colour,    x, z, h, path, boundary) {
    for (x = 0; x <= 26; x += 0.1) {
        z = theta[m, 0] + theta[m, 1] * x
        h = panel ? 1 / (1 + exp(-z)) : z
        if (h >= -0.2 && h <= 1.25)
            path = path sprintf("%s%.1f %.1f", path == "" ? "M" : "L", across(x, panel), down(h))
    }
    boundary = ((panel ? 0 : 0.5) - theta[m, 0]) / theta[m, 1]
    line(colour, m % 2 ? "stroke-width=\"3\"" : dashed, path)
    line(colour, "", "M" across(boundary, panel) " " down(0.5) "V" down(-0.2))
    printf "%s boundary %s the far rows: x = %.3f\n", panel ? "logistic" : "least-squares",
        m % 2 ? "without" : "with", boundary >report
}

FNR == 1 { file++ }
file == 1 && FNR > 1 { split($0, cell, ","); xs[++rows] = cell[1]; ys[rows] = cell[2] }
file > 1 && sub(/.*"value": /, "") { theta[file - 1, terms[file]++] = $0 + 0 }

END {
    middle = "text-anchor=\"middle\""
    dashed = "stroke-width=\"2\" stroke-dasharray=\"7 4\""
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"760\" height=\"405\" viewBox=\"0 0 760 405\""
    print " font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"#222\">"
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    text(380, 27, middle " font-size=\"16\" font-weight=\"bold\"", "Five far rows, correctly labelled")
    for (panel = 0; panel < 2; panel++) {
        draw_axes(panel)
        draw_model(2 * panel + 1, panel, "#0072b2")
        draw_model(2 * panel + 2, panel, "#d55e00")
        for (row = 1; row <= rows; row++)
            printf "<circle cx=\"%.1f\" cy=\"%d\" r=\"3\" fill-opacity=\"0.5\"/>\n",
                across(xs[row], panel), down(ys[row])
    }
    line("#0072b2", "stroke-width=\"3\"", "M200 386h30")
    text(238, 390, "font-size=\"14\"", "without the far rows")
    line("#d55e00", dashed, "M410 386h30")
    text(448, 390, "font-size=\"14\"", "with them")
    print "</svg>"
}
