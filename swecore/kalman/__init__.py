"""The filter, its wave model and its rays: the workings of the `ekf` method."""
