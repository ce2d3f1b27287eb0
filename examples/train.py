"""Something to profile: a small transformer with a slow loader and a leak. Its options mend them."""
import argparse
import os
import time

import torch  # type: ignore[import]
from torch import nn

WIDTH, LENGTH, WORDS, BATCH, STEPS = 128, 64, 1000, 8, 12


class Texts(torch.utils.data.Dataset):  # type: ignore[misc]
    def __len__(self) -> int:
        return BATCH * STEPS

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(0.003)  # stands for reading a file
        return (torch.arange(LENGTH) + index) % WORDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=0, help="load ahead, in this many processes")
    parser.add_argument("--no-leak", action="store_true", help="keep the best guesses, and not all the scores")
    options = parser.parse_args()
    torch.set_num_threads(1)
    layers = [nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0, batch_first=True) for _ in range(2)]
    model = nn.Sequential(nn.Embedding(WORDS, WIDTH), *layers, nn.Linear(WIDTH, WORDS))
    if "RANK" in os.environ:
        torch.distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(model)
    optimizer = torch.optim.AdamW(model.parameters())
    history = []
    for words in torch.utils.data.DataLoader(Texts(), BATCH, num_workers=options.workers):
        scores = model(words)
        nn.functional.cross_entropy(scores.flatten(0, 1), words.flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()
        history.append(scores.argmax(-1).tolist() if options.no_leak else scores.detach())


if __name__ == "__main__":
    main()
