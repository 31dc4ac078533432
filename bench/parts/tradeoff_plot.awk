# Draws the replays of bench/batch as an SVG: cost against mean delay, on logarithmic axes.
function x(seconds) { return 60 + 640 * log(seconds / 10) / log(1e6) }
function y(percent) { return 270 - 240 * log(percent / 0.5) / log(400) }
function label(at_x, at_y, anchor, colour, words) {
    printf "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n", at_x, at_y,
        anchor, colour, words
}

BEGIN {
    split("#0072b2 #009e73 #d55e00 #555 #b07d00 #b5508a", colours, " ")
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 720 315\" " \
        "font-family=\"sans-serif\" font-size=\"12\">"
    print "<rect width=\"720\" height=\"315\" fill=\"#fff\"/>"
    label(60, 18, "start", "#333", "Cost above the lower bound")
    label(380, 306, "middle", "#333", "Mean delay")
    for (i = split("1 3 10 30 100", percents, " "); i > 0; i--) {
        printf "<path d=\"M60 %.0fH700\" stroke=\"#ddd\"/>\n", y(percents[i])
        label(54, y(percents[i]) + 4, "end", "#333", percents[i] "%")
    }
    for (i = split("60:a minute,600:10 minutes,3600:an hour,86400:a day,2592000:30 days", ticks, ","); i > 0; i--) {
        split(ticks[i], tick, ":")
        printf "<path d=\"M%.0f 30V270\" stroke=\"#ddd\"/>\n", x(tick[1])
        label(x(tick[1]), 287, "middle", "#333", tick[2])
    }
}

{
    at = sprintf("%.1f %.1f", x($4), y(100 * ($3 - 1)))
    if ($1 != policy) {
        policy = $1; colour = colours[++count]; last = at
        label(630, 22 + 17 * count, "end", colour, policy)
    }
    printf "<path d=\"M%sL%s\" stroke=\"%s\" stroke-width=\"2\"/>\n", last, at, colour
    printf "<circle transform=\"translate(%s)\" r=\"3.5\" fill=\"%s\"/>\n", at, colour
    last = at
}

END { print "</svg>" }
