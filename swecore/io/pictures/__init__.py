"""Hospital scanners' pictures: DICOM and screenshots, and the elastograms painted on them."""
