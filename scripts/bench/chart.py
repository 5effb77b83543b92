"""The speed ratios as a bar chart in SVG."""

import html

WIDTH, LABELS, ROW, TOP = 860, 490, 26, 44


def draw(ratios: list[tuple[str, float]]) -> str:
    height = TOP + ROW * len(ratios) + 10
    unit = (WIDTH - LABELS - 60) / max(ratio for _, ratio in ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        '<text x="12" y="24" font-size="15" font-weight="bold">'
        "Times as fast as the peer, by wall time in one run</text>",
    ]
    for row, (label, ratio) in enumerate(sorted(ratios, key=lambda bar: -bar[1])):
        y = TOP + ROW * row
        parts += [
            f'<text x="{LABELS - 8}" y="{y + 14}" text-anchor="end">{html.escape(label)}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{ratio * unit:.1f}" height="18" fill="#2b6cb0"/>',
            f'<text x="{LABELS + ratio * unit + 6:.1f}" y="{y + 14}">{ratio:.1f}×</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
