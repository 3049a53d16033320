"""Emulates NXP's PCA9685 from its data sheet: sixteen outputs, set over I2C."""

ADDRESS = 0x40

_MODE1, _LED0, _LAST_LED, _ALL_LED, _PRE_SCALE = 0x00, 0x06, 0x45, 0xFA, 0xFE
_SLEEP, _AUTO_INCREMENT, _FULL = 0x10, 0x20, 0x1000
_OUTPUTS, _COUNTS = 16, 4096


class Pca9685:
    """One chip's registers, and the pulses that its own oscillator makes of them."""

    def __init__(self, oscillator_mhz: float = 25.0) -> None:
        """Powers the chip up. Owners have measured oscillators from 23 to 27 MHz."""
        self.oscillator_mhz = oscillator_mhz
        self.on_bus = True
        self.timing_wire_fitted = True
        """Whether a wire runs from its last output back to the Arduino."""
        self.reset()

    def reset(self) -> None:
        """Loses its power for a moment. It wakes asleep, at 200 Hz, with every output off."""
        self._registers = bytearray(256)
        self._registers[_MODE1], self._registers[_PRE_SCALE] = 0x11, 0x1E
        self._registers[_LED0 + 3 : _LAST_LED + 1 : 4] = [_FULL >> 8] * _OUTPUTS

    def write(self, data: bytes) -> bool:
        """Takes one transfer, which is a register's address and then bytes. Says if it answered."""
        registers = self._registers
        address = data[0]
        for value in data[1:] if self.on_bus else ():
            if _ALL_LED <= address < _PRE_SCALE:
                registers[_LED0 + address - _ALL_LED : _LAST_LED + 1 : 4] = [value] * _OUTPUTS
            elif address != _PRE_SCALE or registers[_MODE1] & _SLEEP:
                registers[address] = value
            if registers[_MODE1] & _AUTO_INCREMENT:
                address = 0 if address in (_LAST_LED, _PRE_SCALE) else (address + 1) % 256
        return self.on_bus

    @property
    def period_us(self) -> float:
        return _COUNTS * (max(self._registers[_PRE_SCALE], 3) + 1) / self.oscillator_mhz

    def pulse_us(self, output: int) -> float:
        """Gives the width of an output's pulses, or 0 if it sends none."""
        on_low, on_high, off_low, off_high = self._registers[_LED0 + 4 * output :][:4]
        on, off = on_high << 8 | on_low, off_high << 8 | off_low
        if self._registers[_MODE1] & _SLEEP or (on | off) & _FULL:
            return 0.0
        return (off - on) % _COUNTS * self.period_us / _COUNTS

    def pulses_us(self) -> dict[int, float]:
        """Gives, by output, the pulses that a servo would follow."""
        widths_us = ((output, self.pulse_us(output)) for output in range(_OUTPUTS))
        return {output: us for output, us in widths_us if 400 < us < 2700}
