package intake

// Filter implements format.Filterer.
func (d *decoding) Filter() {
	d.tally.Received++
	d.tally.Filtered++
	if d.origin.Receipt != nil {
		d.origin.Receipt.Decoded.Add(1)
	}
}
