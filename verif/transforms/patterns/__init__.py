"""Local rewrites of tensor and index ops, and the driver that applies them to a fixed point."""
