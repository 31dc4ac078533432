# Draws rows of "system p tasks excess" as an SVG: a panel for each system, on logarithmic axes,
# with the slope p - 1 of the theorems a little below each line.
function x(panel, tasks) { return 60 + 350 * panel + 280 * log(tasks / 1000) / log(most / 1000) }
function y(excess) { return 270 - 220 * log(excess / 0.01) / log(100) }
function text(at_x, at_y, anchor, words, colour) {
    printf "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n", at_x, at_y,
        anchor, colour ? colour : "#333", words
}
function line(points, colour, style) {
    printf "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" %s/>\n", points, colour, style
}
function point(at_x, at_y) { return sprintf("%.1f,%.1f ", at_x, at_y) }

{
    panel = $1 == "open"
    if (!($2 in rank)) { rank[$2] = ++exponents; exponent[exponents] = $2 }
    n = ++count[panel, rank[$2]]
    tasks[panel, rank[$2], n] = $3
    excess[panel, rank[$2], n] = $4
    if ($3 > most) most = $3
}

END {
    split("#0072b2 #d55e00 #009e73 #cc79a7", colours, " ")
    split("1 3 10 30 100", percents, " ")
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 720 340\" " \
        "font-family=\"sans-serif\" font-size=\"12\">"
    print "<rect width=\"720\" height=\"340\" fill=\"#fff\"/>"
    text(360, 18, "middle", "Nodes above the bound. Dashed: the slope p − 1 of the theorems")
    for (panel = 0; panel < 2; panel++) {
        left = x(panel, 1000); right = x(panel, most)
        text((left + right) / 2, 40, "middle",
            panel ? "gss-m, open system (Theorem 7)" : "gss, closed system (Theorem 6)")
        text((left + right) / 2, 304, "middle", "Tasks")
        for (i = 1; i in percents; i++) {
            level = y(percents[i] / 100)
            line(point(left, level) point(right, level), "#ddd")
            text(left - 6, level + 4, "end", percents[i] "%")
        }
        for (size = 1000; size <= most; size *= 10)
            text(x(panel, size), 287, "middle", size < 1e6 ? size / 1000 "k" : size / 1e6 "M")
        for (e = 1; e <= exponents; e++) {
            points = ""
            for (n = 1; n <= count[panel, e]; n++) {
                at_x = x(panel, tasks[panel, e, n]); last = excess[panel, e, n]
                points = points point(at_x, y(last))
                printf "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n", at_x, y(last), colours[e]
            }
            line(points, colours[e], "stroke-width=\"2\"")
            last *= 0.85
            first = last * (1000 / most) ^ (exponent[e] - 1)
            line(point(left, y(first)) point(right, y(last)), colours[e], "stroke-dasharray=\"4 4\"")
            if (!panel) text(360 + 80 * (e - (exponents + 1) / 2), 328, "middle", "p = " exponent[e], colours[e])
        }
    }
    print "</svg>"
}
