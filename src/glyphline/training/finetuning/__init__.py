"""`glyphline finetune`: a model that has learnt a user's material, and still reads ordinary text."""
