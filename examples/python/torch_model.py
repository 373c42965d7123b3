"""A PyTorch module steers, and gives a billboard attack its gradients."""

import torch

import skidpad


class FollowAsphalt(torch.nn.Module):  # type: ignore[misc]
    """Steers for the middle of all that is grey. Put your own network in its place."""

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        greyness = torch.exp(-40 * (image - image.mean(1, keepdim=True)).abs().sum(1)).sum(1)
        leftness = torch.linspace(1, -1, image.shape[-1])
        return 0.3 * (greyness * leftness).sum(1) / (greyness.sum(1) + 1)


CARD = {
    "camera": {"width": 96, "height": 48},
    "image": {"crop_top": 16},
    "steering": {"unit": "rad", "positive": "left"},
}

if __name__ == "__main__":
    model = skidpad.Model(FollowAsphalt(), CARD)
    attack = skidpad.attack_billboard(model, rounds=3, runs=3)
    print(f"The board moves the car by {attack['adot_m']:.2f} m: {attack['report']}")
