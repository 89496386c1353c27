"""Large resumable jobs. One process keeps the state and hands out the steps; worker processes run them."""
