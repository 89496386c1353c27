"""The CRNN recogniser, with a head in two levels.

The common head scores every frame over the blank, the Latin characters and one gate class that means
"a Han character". The rare head says which, and runs only on the frames where the gate wins. It holds
most of the weights, so Latin text is read as fast as by a model that has no Han characters at all.
"""

from collections.abc import Sequence
from itertools import filterfalse

import torch
from torch import Tensor, nn

from glyphline.alphabets import is_han, is_rare
from glyphline.training.networks.layers import Residual, conv

FRAME_WIDTH = 4


def head_levels(characters: str, syllables: bool) -> tuple[str, str]:
    """The common head's characters and the rare head's. With `syllables`, Hangul is rare too."""
    belongs = is_rare if syllables else is_han
    distinct = dict.fromkeys(characters)
    return "".join(filterfalse(belongs, distinct)), "".join(filter(belongs, distinct))


class Recognizer(nn.Module):
    def __init__(
        self,
        alphabet: str,
        channels: Sequence[int] = (16, 48, 128, 256),
        hidden: int = 64,
        features: int = 160,
        syllables: bool = False,
    ) -> None:
        super().__init__()
        common, rare = head_levels(alphabet, syllables)
        self.alphabet = common + rare
        self.gate = 1 + len(common)  # Also the class of the first rare character.
        a, b, c, d = channels
        # The deep layers step 8 pixels and emit two frames a step: twice the weights for the same work.
        self.body = nn.Sequential(
            conv(1, a, kernel=4, stride=2),
            conv(a, b, stride=2),
            Residual(b),
            conv(b, c, stride=2),
            Residual(c),
            conv(c, d, kernel=(4, 1), padding=0),
            Residual(d, (1, 3), (0, 1)),
            Residual(d, (1, 3), (0, 1)),
        )
        self.lstm = nn.LSTM(d, hidden, bidirectional=True)
        self.to_frames = nn.Linear(d + 2 * hidden, 2 * features)
        self.common_head = nn.Linear(features, self.gate + bool(rare))
        self.rare_head = nn.Linear(features, len(rare)) if rare else None

    def frames(self, images: Tensor) -> Tensor:
        """Features as (line, frame, feature)."""
        steps = self.body(images).squeeze(2).permute(2, 0, 1)
        pairs = self.to_frames(torch.cat([steps, self.lstm(steps)[0]], 2)).transpose(0, 1)
        return pairs.reshape(images.shape[0], -1, self.common_head.in_features)

    def forward(self, images: Tensor, detail: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each frame's best class and its probability, as (line, frame), and log-probabilities.

        The last have a row for each frame of each line if `detail` is 1; if it is 0, no rows and no cost.
        """
        features = self.frames(images)
        lines, frames = features.shape[0], features.shape[1]
        flat = features.flatten(0, 1)
        common = self.common_head(flat).softmax(1)
        probabilities, classes = common.max(1)
        wanted = flat.shape[0] * detail
        full = common[:wanted]
        if self.rare_head is not None:
            gated = classes == self.gate
            rows = (gated | (detail > 0)).nonzero().squeeze(1)
            rare = self.rare_head(flat[rows]).softmax(1)
            best, index = rare.max(1)
            classes = torch.where(gated, classes.scatter(0, rows, index + self.gate), classes)
            probabilities = torch.where(
                gated, probabilities * probabilities.scatter(0, rows, best), probabilities
            )
            full = torch.cat([full[:, : self.gate], full[:, self.gate :] * rare[:wanted]], 1)
        log_probabilities = full.clamp(min=1e-30).log()
        return classes.reshape(lines, frames), probabilities.reshape(lines, frames), log_probabilities

    def inherit(self, other: "Recognizer") -> None:
        """Take over another recogniser's weights. Characters that both know keep their rows of the heads."""
        body = {name: value for name, value in other.state_dict().items() if "_head." not in name}
        self.load_state_dict({**self.state_dict(), **body})
        theirs = other.head_rows()
        with torch.no_grad():
            for key, (head, row) in self.head_rows().items():
                if key in theirs:
                    source, source_row = theirs[key]
                    head.weight[row], head.bias[row] = source.weight[source_row], source.bias[source_row]

    def head_rows(self) -> dict[str, tuple[nn.Linear, int]]:
        """Where each character, the "blank" and the "gate" are scored."""
        common = ["blank", *self.alphabet[: self.gate - 1], "gate"][: self.common_head.out_features]
        rows = {key: (self.common_head, row) for row, key in enumerate(common)}
        if self.rare_head is not None:
            rows |= {char: (self.rare_head, row) for row, char in enumerate(self.alphabet[self.gate - 1 :])}
        return rows
