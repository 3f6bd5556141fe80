from amsf.transfer.paper_decoder import decode
