"""The pytest front: it finds the cases and carries out their code. `running` judges them."""
