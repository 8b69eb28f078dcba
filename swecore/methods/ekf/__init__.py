"""The extended Kalman filter of Tran et al. (2021)."""
